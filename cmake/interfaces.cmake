# Shared by anticarla and the packages in compat/. setup.py sets FOR_WHEEL; colcon does not.
option(FOR_WHEEL "Build against the ROS wheels, for Python only" OFF)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)

# CMake refuses an exported include path that does not exist (the ROS wheels name the machine that built them) or that
# is inside the source tree (NumPy's, in .venv). Nothing is compiled against the Python bindings, so none needs any.
function(drop_python_include_directories)
  get_property(targets DIRECTORY PROPERTY IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  set_property(TARGET ${targets} ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endfunction()

# Generates everything in the package's msg/, srv/ and action/. The arguments are the packages that those refer to.
macro(generate_interfaces)
  foreach(dependency ${ARGN})
    find_package(${dependency} REQUIRED)
  endforeach()
  # colcon can build on the ROS wheels too: they are then in a virtual environment.
  if(FOR_WHEEL OR EXISTS "${ament_cmake_DIR}/../../../pyvenv.cfg")
    cmake_language(DEFER CALL drop_python_include_directories)
  endif()
  if(FOR_WHEEL)
    # rclpy uses the C type support only, and the C++ one takes longer to build than all the rest.
    list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
  endif()
  file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" msg/*.msg srv/*.srv action/*.action)
  rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${ARGN})
  if(FOR_WHEEL)
    # Most of the time goes on reading the same large headers for each message.
    foreach(library generator_py typesupport_c typesupport_fastrtps_c)
      set_target_properties(${PROJECT_NAME}__rosidl_${library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    endforeach()
  endif()
  ament_export_dependencies(rosidl_default_runtime)
endmacro()
