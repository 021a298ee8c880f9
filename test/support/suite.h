/* What every Check program shares: it defines add_tests(), and main() comes from suite.c. */
#pragma once

#include <check.h>

extern const char suite_name[];
void add_tests(TCase *tests);
