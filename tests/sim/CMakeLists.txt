file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
add_library(tests_sim STATIC ${sources})
target_include_directories(tests_sim PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tests_sim PUBLIC controllers adapters)

add_executable(sim_test simulation_test.cc large_workloads_test.cc pod_groups_test.cc
               repacking_test.cc standby_test.cc)
target_link_libraries(sim_test PRIVATE tests_sim GTest::gmock_main)
set_target_properties(sim_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Unlike other tests, this one runs for long enough to gain from the optimizer. Its own file needs
# it too, since the linker takes that file's copy of each template for the whole program.
target_compile_options(tests_sim PRIVATE -O2)
target_compile_options(sim_test PRIVATE -O2)
set_target_properties(sim_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

add_test(NAME unit/sim COMMAND sim_test)
set_tests_properties(unit/sim PROPERTIES LABELS unit)
