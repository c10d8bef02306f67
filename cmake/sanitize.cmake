# Both sanitizers, with every finding fatal. The flags are global, so that the test of the installed package gets them.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
string(APPEND CMAKE_CXX_FLAGS " -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all")
string(APPEND CMAKE_CXX_FLAGS " -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
