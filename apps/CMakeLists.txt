# Linked statically where that is possible, so that the command also runs on nodes without Boost.
if(NOT DEFINED Boost_USE_STATIC_LIBS)
  set(Boost_USE_STATIC_LIBS ON)
endif()
find_package(Boost CONFIG QUIET COMPONENTS program_options)
if(NOT TARGET Boost::program_options)
  set(Boost_USE_STATIC_LIBS OFF)
  find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
endif()
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(skerry_command ${sources})
set_target_properties(skerry_command PROPERTIES OUTPUT_NAME skerry)
target_compile_definitions(skerry_command PRIVATE SKERRY_VERSION="${PROJECT_VERSION}")
target_include_directories(skerry_command PRIVATE src)
target_link_libraries(skerry_command PRIVATE skerry::skerry Boost::program_options fmt::fmt
                      nlohmann_json::nlohmann_json Threads::Threads)
skerry_compile_options(skerry_command)
skerry_unity(skerry_command WHOLE)
# Parsing options and printing reports gain nothing from the optimiser's slowest passes.
target_compile_options(skerry_command PRIVATE $<$<CONFIG:Release>:-O1>)

add_subdirectory(plot)
