#include "model/actuator.h"

void actuator_advance_batch(const struct actuator_job *jobs, int count)
{
    for (int i = 0; i < count; i++)
        actuator_advance(&jobs[i]);
}
