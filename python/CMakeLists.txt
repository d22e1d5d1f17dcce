find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_compile_definitions(_core PRIVATE SKERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE skerry::skerry fmt::fmt)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
skerry_compile_options(_core)
skerry_unity(_core WHOLE)
# It mostly passes calls on, which gains nothing from the optimiser's slowest passes.
target_compile_options(_core PRIVATE $<$<CONFIG:Release>:-O2>)

if(SKBUILD)
  install(TARGETS _core DESTINATION skerry)
  install(TARGETS skerry_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(PROGRAMS ../apps/plot/skerry-plot DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(DIRECTORY ../apps/plot/skerry_plot DESTINATION ${SKBUILD_DATA_DIR}/share/skerry
          FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
endif()

# This folder of the build tree holds the package as pip would install it, for PYTHONPATH.
set(site ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${site}/skerry)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} skerry/*.py)
foreach(module IN LISTS modules)
  configure_file(${module} ${site}/${module} COPYONLY)
endforeach()
file(WRITE ${site}/skerry.dist-info/METADATA "Name: skerry\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${site}/skerry.dist-info/entry_points.txt "[networkx.backends]\nskerry = skerry.networkx\n")

if(SKERRY_TESTS)
  set(pytest ${Python_EXECUTABLE} -B -m pytest --quiet -p no:cacheprovider)
  add_test(NAME python COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  add_test(NAME python_networkx COMMAND ${pytest} --pyargs networkx)

  # MPI is set up as for the other tests.
  get_directory_property(environment DIRECTORY ../tests DEFINITION environment)
  list(APPEND environment PYTHONPATH=${site} MPIEXEC=${MPIEXEC_EXECUTABLE})
  set_tests_properties(python python_networkx PROPERTIES TIMEOUT 1500 ENVIRONMENT "${environment}"
                       ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
  set_property(TEST python_networkx APPEND PROPERTY ENVIRONMENT
               NETWORKX_TEST_BACKEND=skerry NETWORKX_FALLBACK_TO_NX=False)
endif()
