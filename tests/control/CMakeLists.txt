clearway_test(control clearway_reference clearway_control clearway_parsing Threads::Threads)
# For real_time_test.cpp, which counts these calls.
foreach(symbol IN ITEMS malloc calloc pthread_mutex_lock _Znwm _Znam _ZnwmSt11align_val_t _ZdlPv _ZdlPvm)
  target_link_options(control_test PRIVATE "LINKER:--wrap=${symbol}")
endforeach()
