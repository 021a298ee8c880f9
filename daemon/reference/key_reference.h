/* The YAML keys as documentation, from their descriptor rows. Both print to stdout. */
#pragma once

void key_reference_print_markdown(void);
void key_reference_print_roff(void);
