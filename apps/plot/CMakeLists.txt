# The launcher and its package lie in the build tree as they would under an install prefix.
configure_file(skerry-plot ${PROJECT_BINARY_DIR}/bin/skerry-plot COPYONLY)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} skerry_plot/*.py)
foreach(module IN LISTS modules)
  configure_file(${module} ${PROJECT_BINARY_DIR}/share/skerry/${module} COPYONLY)
endforeach()
