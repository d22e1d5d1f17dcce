# Writes OUTPUT, a C++ file that holds the text of each OpenCL file in KERNELS under its name.
set(table "")
foreach(kernel IN LISTS KERNELS)
  get_filename_component(name ${kernel} NAME)
  file(READ ${kernel} text)
  string(APPEND table "  if (file == \"${name}\") return R\"opencl(${text})opencl\";\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"opencl/kernel_sources.hpp\"

std::string_view skerry::detail::opencl::kernel_source(std::string_view file) {
${table}  return \"#error no such file\";
}
")
