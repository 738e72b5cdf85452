cmake_minimum_required(VERSION 3.20)
project(anticarla)
include(cmake/interfaces.cmake)
generate_interfaces()

# Installs a script that runs a Python module.
function(install_executable name module destination)
  configure_file(cmake/executable.in "executables/${name}" @ONLY)
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/executables/${name}" DESTINATION "${destination}")
endfunction()

if(FOR_WHEEL)
  # setuptools installs the Python package and the command. Scripts find the environment's Python by position.
  set(python [["$(dirname "$0")/../../bin/python3"]])
else()
  set(python python3)
  ament_python_install_package(anticarla_ros)
  install_executable(anticarla anticarla_ros.cli bin)
endif()

foreach(node campaign fault_injector pilot plot_topics rule_verifier sampler scenario_generator scorer simulator)
  install_executable(${node} "anticarla_ros.nodes ${node}" "lib/${PROJECT_NAME}")
endforeach()
install(DIRECTORY config launch sdl DESTINATION "share/${PROJECT_NAME}" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples DESTINATION "share/${PROJECT_NAME}" USE_SOURCE_PERMISSIONS OPTIONAL
  PATTERN __pycache__ EXCLUDE)

ament_package()
