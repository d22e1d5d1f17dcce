# The installed package, which names no path of its own, and the Debian package of it.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/skerry)

function(skerry_install_layers export)
  foreach(layer IN LISTS ARGN)
    install(TARGETS skerry_${layer} EXPORT ${export} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY ${layer}/include/ TYPE INCLUDE)
  endforeach()
  install(EXPORT ${export} NAMESPACE skerry:: DESTINATION ${package_dir})
endfunction()

skerry_install_layers(skerry-node lib node)
if(SKERRY_MPI)
  skerry_install_layers(skerry-cluster dist autotune)
endif()
if(TARGET skerry_command)
  install(TARGETS skerry_command)
  install(PROGRAMS apps/plot/skerry-plot TYPE BIN)
  install(DIRECTORY apps/plot/skerry_plot DESTINATION share/skerry FILES_MATCHING PATTERN *.py
          PATTERN __pycache__ EXCLUDE)
endif()
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)

configure_package_config_file(cmake/skerryConfig.cmake.in skerryConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
# A program keeps working with every later release.
write_basic_package_version_file(skerryConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/skerryConfig.cmake ${PROJECT_BINARY_DIR}/skerryConfigVersion.cmake
              cmake/Libraries.cmake
        DESTINATION ${package_dir})

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
# The libraries are static, so a program that links them needs what they were built with.
set(depends libarchive-dev libfmt-dev libicu-dev zlib1g-dev)
if(SKERRY_MPI AND MPI_CXX_LIBRARIES MATCHES mpich)
  list(APPEND depends libhwloc-dev libmpich-dev mpich)
elseif(SKERRY_MPI)
  list(APPEND depends libhwloc-dev libopenmpi-dev openmpi-bin)
endif()
set(features OPENCL DEFLATE METIS)
set(packages ocl-icd-opencl-dev libdeflate-dev libmetis-dev)
foreach(feature package IN ZIP_LISTS features packages)
  if(SKERRY_HAS_${feature})
    list(APPEND depends ${package})
  endif()
endforeach()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Skerry project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-matplotlib, pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libcombblas-dev)
include(CPack)
