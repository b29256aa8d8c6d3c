option(NOISEGATE_CUDA "Build the GPU tracer, if CUPTI is found" ON)
if(NOT NOISEGATE_CUDA)
  return()
endif()

# Only headers are needed, and so no nvcc: the tracer binds CUPTI and the driver at run time.
find_program(NVCC nvcc)
get_filename_component(nvcc_root "${NVCC}/../.." ABSOLUTE)
set(roots ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} $ENV{CONDA_PREFIX} ${nvcc_root}
          /usr/local/cuda)
set(target_folder targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
set(includes "")
foreach(header cupti.h cuda.h crt/host_defines.h nvtx3/nvToolsExt.h)
  string(MAKE_C_IDENTIFIER FOLDER_OF_${header} folder)
  find_path(${folder} ${header} HINTS ${roots}
            PATH_SUFFIXES include extras/CUPTI/include ${target_folder}/include)
  if(NOT ${folder})
    message(STATUS "No ${header}: the GPU tracer is not built. CUDAToolkit_ROOT names a toolkit.")
    return()
  endif()
  list(APPEND includes ${${folder}})
endforeach()

file(STRINGS ${FOLDER_OF_cuda_h}/cuda.h cuda_version REGEX "^#define CUDA_VERSION ")
string(REGEX MATCH "[0-9]+" cuda_version "${cuda_version}")
if(cuda_version LESS 12000)
  message(STATUS "${FOLDER_OF_cuda_h} is older than CUDA 12: the GPU tracer is not built.")
  return()
endif()
get_filename_component(cupti_root ${FOLDER_OF_cupti_h} DIRECTORY)
set(NOISEGATE_CUPTI_FOLDER ${cupti_root} CACHE PATH "A toolkit in which the tracer looks for CUPTI")

find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(noisegate-tracer MODULE ${sources})
target_include_directories(noisegate-tracer SYSTEM PRIVATE ${includes})
target_compile_definitions(noisegate-tracer PRIVATE BUILT_CUPTI_FOLDER="${NOISEGATE_CUPTI_FOLDER}")
target_link_libraries(noisegate-tracer PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Exit handlers and other objects' call tables point into it, so it must never be unloaded.
target_link_options(noisegate-tracer PRIVATE LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(noisegate-tracer PROPERTIES C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HELPER_DIR})
install(TARGETS noisegate-tracer DESTINATION ${HELPER_DIR})
