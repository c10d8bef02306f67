clearway_test(export clearway::clearway)
target_link_options(export_test PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=_Znwm)
