/* The actuator's parameters and signals. */
#pragma once

#include "model/actuator/actuator.h"
#include "model/admittance/params.h"

struct actuator_section {
    bool present;
    struct actuator_params params;
};

struct actuator_inputs {
    double demand;
};

/* The rows describe a struct actuator_section, a struct actuator_inputs and a struct pva. */
extern const struct param actuator_rows[];
extern const struct signal actuator_input_rows[], actuator_output_rows[];
