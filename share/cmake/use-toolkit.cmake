# cudapathfinder_use_toolkit([CUDA <major>])
#
# Call it before enable_language(CUDA) and find_package(CUDAToolkit). It gives the rest of this CMake
# run the variables of "cudapathfinder env --build", which makes every choice. The build tool needs
# none of them, since CMake records absolute paths.
function(cudapathfinder_use_toolkit)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "CUDA" "")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "Usage: cudapathfinder_use_toolkit([CUDA <major>])")
  endif()

  # From the second run on, a compiler in the cache is the one that this function supplied.
  if(NOT DEFINED CACHE{CUDAPATHFINDER_TOOLKIT}
     AND (CMAKE_CUDA_COMPILER OR CUDAToolkit_ROOT OR NOT "$ENV{CUDACXX}$ENV{CUDAToolkit_ROOT}" STREQUAL ""
          OR CMAKE_GENERATOR_TOOLSET MATCHES "(^|,)cuda="))
    message(STATUS "cudapathfinder: CMAKE_CUDA_COMPILER, CUDAToolkit_ROOT, CUDACXX or -T cuda= chooses CUDA")
    if(NOT CUDAToolkit_ROOT AND NOT "$ENV{CUDAToolkit_ROOT}" STREQUAL "")
      set(CUDAToolkit_ROOT "$ENV{CUDAToolkit_ROOT}" PARENT_SCOPE) # For the reason given below.
    endif()
    return()
  endif()
  if(CMAKE_GENERATOR MATCHES "^Visual Studio")
    message(WARNING
      "The Visual Studio generators take nvcc from NVIDIA's MSBuild files, and not from cudapathfinder. "
      "To compile CUDA with its choice, use -G Ninja, or set CMAKE_GENERATOR=Ninja.")
  endif()

  set(options "")
  if(DEFINED arg_CUDA)
    set(options --cuda "${arg_CUDA}")
  endif()
  _cudapathfinder_ask(answer env --build ${options})
  _cudapathfinder_show_warnings("${answer}")
  _cudapathfinder_set_environment("${answer}")
  _cudapathfinder_link_driver("${answer}")

  file(TO_CMAKE_PATH "$ENV{CUDAToolkit_ROOT}" toolkit)
  _cudapathfinder_remember("${toolkit}")
  # Given only the environment variable, FindCUDAToolkit prefers any nvcc on PATH to a toolkit that
  # has no nvcc, as one made of CUDA 12's wheels hasn't.
  set(CUDAToolkit_ROOT "${toolkit}" PARENT_SCOPE)
  # Older CMakes put the folder of the driver's stub on the run path, unless it is one of these.
  list(APPEND CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES "${toolkit}/lib/stubs" "${toolkit}/lib64/stubs")
  set(CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES "${CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES}" PARENT_SCOPE)
  message(STATUS "cudapathfinder: using the CUDA in ${toolkit}")
endfunction()

# Runs a command of cudapathfinder in the project's Python, and sets `result` to its JSON.
function(_cudapathfinder_ask result)
  if(NOT Python_EXECUTABLE AND Python3_EXECUTABLE)
    set(Python_EXECUTABLE "${Python3_EXECUTABLE}")
  elseif(NOT Python_EXECUTABLE)
    find_package(Python REQUIRED COMPONENTS Interpreter)
  endif()
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -m cudapathfinder ${ARGN} --json
    RESULT_VARIABLE status OUTPUT_VARIABLE json ERROR_VARIABLE complaint)
  if(NOT status EQUAL 0)
    list(JOIN ARGN " " command)
    _cudapathfinder_message(FATAL_ERROR
      "${Python_EXECUTABLE} -m cudapathfinder ${command} failed (${status}):\n${complaint}")
  endif()
  set(${result} "${json}" PARENT_SCOPE)
endfunction()

function(_cudapathfinder_show_warnings json)
  string(JSON count LENGTH "${json}" warnings)
  set(index 0)
  while(index LESS count)
    string(JSON warning GET "${json}" warnings ${index})
    _cudapathfinder_message(WARNING "${warning}")
    math(EXPR index "${index} + 1")
  endwhile()
endfunction()

function(_cudapathfinder_set_environment json)
  string(JSON count LENGTH "${json}" variables)
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON name MEMBER "${json}" variables ${index})
    string(JSON value GET "${json}" variables "${name}")
    set(ENV{${name}} "${value}")
  endforeach()
endfunction()

# Lets a plain -lcuda work in the build tool, which has no LIBRARY_PATH. Ours is that variable's last
# folder. link_directories would put it on the run path.
function(_cudapathfinder_link_driver json)
  string(JSON folders ERROR_VARIABLE absent GET "${json}" variables LIBRARY_PATH)
  if(NOT absent)
    string(REGEX REPLACE ".*:" "" folder "${folders}")
    add_link_options("-L${folder}")
  endif()
endfunction()

# CMake keeps the compiler and libraries that it found first, so a change would be silently ignored.
function(_cudapathfinder_remember toolkit)
  if(DEFINED CACHE{CUDAPATHFINDER_TOOLKIT} AND NOT CUDAPATHFINDER_TOOLKIT STREQUAL toolkit)
    message(FATAL_ERROR
      "CUDA has changed since this build folder was configured, from ${CUDAPATHFINDER_TOOLKIT} to "
      "${toolkit}. Run cmake with --fresh, or delete ${CMAKE_BINARY_DIR}/CMakeCache.txt.")
  endif()
  set(CUDAPATHFINDER_TOOLKIT "${toolkit}" CACHE INTERNAL "The CUDA that this folder builds with")
endfunction()

# CMake wraps every line that isn't indented, which would break a command that is to be copied.
function(_cudapathfinder_message level text)
  string(REPLACE "\n" "\n " text " ${text}")
  message(${level} "${text}")
endfunction()
