/* cmocka, after the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#undef fail /* base/fail.h has a function of that name; tests use fail_msg */
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))

#define assert_contains(text, part)                                                                          \
    (strstr(text, part) ? (void)0 : fail_msg("\"%s\" does not contain \"%s\"", text, part))
