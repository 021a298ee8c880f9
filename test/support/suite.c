#include "support/suite.h"

#include <stdlib.h>

int main(void)
{
    TCase *tests = tcase_create("all");
    /* Only there to end a hang: no test may depend on the machine's speed. */
    tcase_set_timeout(tests, 1800);
    add_tests(tests);

    Suite *suite = suite_create(suite_name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
