add_custom_target(benchmarks)

# Benchmarks, unlike tests, are optimized as the product is.
get_directory_property(options COMPILE_OPTIONS)
list(REMOVE_ITEM options -O0 -U_FORTIFY_SOURCE)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

# stowage_benchmark(<name> SOURCES <files>... USES <targets>...)
#
# Makes the target bench_<name>, as bench/<name> in the build folder, where `make bench` runs it.
function(stowage_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(bench_${name} PRIVATE ${arg_USES})
  add_dependencies(benchmarks bench_${name})
endfunction()

stowage_benchmark(job_scale SOURCES job_scale.cc ../reconcilers/job/world.cc
                  USES reconcilers adapters tests_support)

stowage_benchmark(change_cost SOURCES change_cost.cc results.cc USES tests_sim)

add_library(bench_scenarios STATIC EXCLUDE_FROM_ALL results.cc scenarios.cc)
target_include_directories(bench_scenarios PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_scenarios PUBLIC tests_rig)
add_dependencies(bench_scenarios stowage)

file(GLOB sources CONFIGURE_DEPENDS side_by_side/*.cc)
stowage_benchmark(side_by_side SOURCES ${sources} USES bench_scenarios)

file(GLOB sources CONFIGURE_DEPENDS at_limit/*.cc)
stowage_benchmark(at_limit SOURCES ${sources} ../sim/server.cc ../sim/timeline.cc
                  USES bench_scenarios adapters)

stowage_benchmark(pull_ahead SOURCES pull_ahead.cc USES bench_scenarios tests_e2e)

stowage_benchmark(webhook SOURCES webhook.cc USES tests_rig)
add_dependencies(bench_webhook stowage)

find_package(benchmark REQUIRED)
add_library(bench_packer STATIC EXCLUDE_FROM_ALL packer/options.cc packer/sample.cc
            ../packer/world.cc ../support/builders.cc)
target_include_directories(bench_packer PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_packer PUBLIC packer)
stowage_benchmark(packer_speed SOURCES packer/speed.cc USES bench_packer benchmark::benchmark_main)
stowage_benchmark(repack_speed SOURCES packer/repack_speed.cc USES bench_packer)

add_library(bench_contenders STATIC EXCLUDE_FROM_ALL packer/contender.cc packer/kube_scheduler.cc
            packer/scheduler_api.cc)
target_link_libraries(bench_contenders PUBLIC bench_packer tests_rig)
stowage_benchmark(packing_quality SOURCES packer/quality.cc USES bench_contenders)
stowage_benchmark(packing_churn SOURCES packer/churn.cc packer/repacker.cc packer/services.cc
                  USES bench_contenders reconcilers)
stowage_benchmark(gpu_trace SOURCES packer/gpu_trace.cc packer/trace.cc USES bench_contenders)
