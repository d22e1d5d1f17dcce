# Libraries that have no CMake package of their own. An installed Skerry finds them again with this.

# Makes the target skerry_found::<library>, if the library and its header are there.
function(skerry_find_library library header)
  string(TOUPPER ${library} name)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${library})
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY AND NOT TARGET skerry_found::${library})
    add_library(skerry_found::${library} UNKNOWN IMPORTED)
    set_target_properties(skerry_found::${library} PROPERTIES
                          IMPORTED_LOCATION "${${name}_LIBRARY}"
                          INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
  endif()
endfunction()

# Makes skerry::combblas, for the bridge, if CombBLAS is there.
function(skerry_find_combblas)
  set(parts CombBLAS GraphGenlib Usortlib)
  foreach(part IN LISTS parts)
    skerry_find_library(${part} CombBLAS/CombBLAS.h)
    if(NOT TARGET skerry_found::${part} OR TARGET skerry::combblas)
      return()
    endif()
  endforeach()
  list(TRANSFORM parts PREPEND skerry_found::)
  add_library(skerry::combblas INTERFACE IMPORTED GLOBAL)
  target_link_libraries(skerry::combblas INTERFACE skerry::skerry ${parts})
  target_compile_definitions(skerry::combblas INTERFACE THREADED)
endfunction()
