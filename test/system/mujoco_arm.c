/* MuJoCo for test_arm_mujoco.py, which loads this with ctypes. It holds one model at a time. */
#include <mujoco/mujoco.h>

#define JOINTS 6

const char *rig_open(const char *file, const double *positions);
void rig_step(const double *setpoints, const double *hand, int steps, double *sensors);
void rig_close(void);

static mjModel *model;
static mjData *data;

/* Gives NULL, or the reason why not. */
const char *rig_open(const char *file, const double *positions)
{
    static char error[500];
    model = mj_loadXML(file, NULL, error, sizeof error);
    if (!model)
        return error;
    data = mj_makeData(model);
    mju_copy(data->qpos, positions, JOINTS);
    mju_copy(data->ctrl, positions, JOINTS);
    mj_forward(model, data);
    return NULL;
}

/* `hand` is a force on the site "tip" and a torque, in base axes. */
void rig_step(const double *setpoints, const double *hand, int steps, double *sensors)
{
    size_t tip = mj_name2id(model, mjOBJ_SITE, "tip"), tool = model->site_bodyid[tip];
    double *applied = data->xfrc_applied + 6 * tool, lever[3];
    for (int step = 0; step < steps; step++) {
        /* A robot's controller draws a line between setpoints, and carries the arm's own weight. */
        for (int i = 0; i < JOINTS; i++)
            data->ctrl[i] += (setpoints[i] - data->ctrl[i]) / (steps - step);
        mju_copy(data->qfrc_applied, data->qfrc_bias, JOINTS);
        mju_sub3(lever, data->site_xpos + 3 * tip, data->xipos + 3 * tool);
        mju_copy3(applied, hand);
        mju_cross(applied + 3, lever, hand);
        mju_addTo3(applied + 3, hand + 3);
        mj_step(model, data);
    }
    mju_copy(sensors, data->sensordata, model->nsensordata);
}

void rig_close(void)
{
    mj_deleteData(data);
    mj_deleteModel(model);
}
