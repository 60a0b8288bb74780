AC_PREREQ([2.71])
AC_INIT([occ], [0.1.0])
AC_CONFIG_SRCDIR([stdlib/base/arena.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Werror -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PATH_PROG([FLEX], [flex], [flex])
AC_PATH_PROG([BISON], [bison], [bison])

PKG_CHECK_MODULES([BASE], [json-c >= 0.15 libutf8proc])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
PKG_CHECK_MODULES([COMPILER], [libpcre2-8])
AC_ARG_ENABLE([engine], [AS_HELP_STRING([--disable-engine], [build occ alone])])
AM_CONDITIONAL([WITH_ENGINE], [test "$enable_engine" != no])
AM_COND_IF([WITH_ENGINE], [
    PKG_CHECK_MODULES([ENGINE], [libcurl >= 7.88 libevent_core >= 2.1 libevent_extra
                                 libmicrohttpd >= 0.9.75
                                 sqlite3 >= 3.37 libseccomp libcrypto md4c md4c-html yaml-0.1
                                 gumbo hiredis])
    AC_ARG_WITH([redis-tls], [AS_HELP_STRING([--with-redis-tls],
                                             [support rediss:// (default: if hiredis has TLS)])])
    AS_IF([test "$with_redis_tls" != no], [
        PKG_CHECK_MODULES([REDIS_TLS], [hiredis_ssl libssl],
                          [AC_DEFINE([HAVE_REDIS_TLS], [1], [hiredis has TLS.])
                           ENGINE_LIBS="$REDIS_TLS_LIBS $ENGINE_LIBS"],
                          [AS_IF([test "$with_redis_tls" = yes], [AC_MSG_ERROR([$REDIS_TLS_PKG_ERRORS])])])
    ])
    AC_CHECK_LIB([wslay], [wslay_event_recv], [ENGINE_LIBS="$ENGINE_LIBS -lwslay"],
                 [AC_MSG_ERROR([the wslay WebSocket library is required])])
])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

WARNING_CFLAGS="-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla"
WARNING_CFLAGS="$WARNING_CFLAGS -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings"
WARNING_CFLAGS="$WARNING_CFLAGS -Wimplicit-fallthrough -Wno-overlength-strings"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([sanitizers],
              [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [CHECKING_CFLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"
       AC_DEFINE([OCL_SANITIZED], [1], [Built with ASan and UBSan.])],
      [CHECKING_CFLAGS="-fstack-protector-strong -fstack-clash-protection"
       AC_MSG_CHECKING([whether to define _FORTIFY_SOURCE])
       AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#if defined _FORTIFY_SOURCE || !defined __OPTIMIZE__
                                            #error it is set already, or would have no effect
                                            #endif]])],
                         [AC_MSG_RESULT([yes])
                          CHECKING_CFLAGS="$CHECKING_CFLAGS -D_FORTIFY_SOURCE=2"],
                         [AC_MSG_RESULT([no])])])
AC_SUBST([CHECKING_CFLAGS])

AC_ARG_ENABLE([coverage],
              [AS_HELP_STRING([--enable-coverage], [count the lines and branches that run, with gcov])])
AM_CONDITIONAL([WITH_COVERAGE], [test "$enable_coverage" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
