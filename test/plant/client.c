/* The client, on Modbus or in shared memory. It writes every cycle whatever it holds. */
#include <stdlib.h>

#include "base/memory.h"
#include "plant/plant.h"

void client_connect(void)
{
    struct client_model *client = &plant.client;
    if (!plant.is_up || client->is_attached)
        return;
    client->is_attached = true;
    client->writes = client->run_rises = 0;
    if (!plant.setup.uses_shm)
        return;
    free(client->block);
    client->block = allocate(1, shm_inputs_size(plant.exchange->board.header));
    plant.exchange->writers[plant.axis].block = client->block;
    atomic_store(&plant.exchange->writers[plant.axis].state, LINK_ATTACHED);
}

void client_leave(void)
{
    if (plant.is_up && plant.client.is_attached && plant.setup.uses_shm)
        atomic_store(&plant.exchange->writers[plant.axis].state, LINK_LEAVING);
    plant.client.is_attached = false;
}

static void write_shm(const double *values, uint64_t given)
{
    struct client_model *client = &plant.client;
    const struct shm_header *header = plant.exchange->board.header;
    shm_word *page = client->block->pages + shm_page_word(header, client->writes);
    shm_word *record =
        client->block->pages + shm_record_word(shm_unit_at(header, plant.axis), client->writes);
    client->run_rises += client->writes > 1 && client->run && !client->wrote_run;
    client->wrote_run = client->run;
    shm_store(record + SHM_RECORD_WRITES, &client->writes, 1);
    shm_store(record + SHM_RECORD_GIVEN, &given, 1);
    shm_store(record + SHM_RECORD_VALUES, values, AXIS_INPUT_COUNT);
    shm_store(record + SHM_RECORD_VALUES + AXIS_INPUT_COUNT + SLOT(in.unit.run), &client->run_rises,
              1);
    shm_page_close(page, &client->block->newest, client->writes);
}

/* As a PLC: the drive follows only a valid setpoint of an axis that has been started. */
static void pass_setpoint_on(void)
{
    double state = plant_signal(SLOT(out.unit.state));
    bool follows = state == STATE_RUNNING || state == STATE_STOPPING;
    int slot = plant.setup.has_follower ? SLOT(out.actuator.position)
                                        : SLOT(out.admittance.setpoint.position);
    double position = plant_signal(slot);
    /* It misses the end of a stop, which the drive makes up at the next start. */
    if (!follows && plant.drive.valid)
        plant.drive.excused += lesser(fabs(position - plant.drive.position), drive_tolerance());
    drive_take(follows, &position, follows ? plant_signal(slot + 1) : 0);
}

void client_cycle(void)
{
    struct client_model *client = &plant.client;
    if (!client->is_attached || client->is_silent)
        return;
    if (!plant.setup.polls_drive)
        pass_setpoint_on();

    double values[AXIS_INPUT_COUNT] = {0};
    uint64_t given = BIT(SLOT(in.unit.run)) | BIT(SLOT(in.unit.heartbeat)) |
                     BIT(SLOT(in.admittance.measured_torque));
    values[SLOT(in.unit.run)] = client->run;
    values[SLOT(in.unit.heartbeat)] = (double)++client->writes;
    values[SLOT(in.admittance.measured_torque)] = plant.hand + plant.setup.bias;
    values[SLOT(in.admittance.input.position)] = client->offset;
    values[SLOT(in.admittance.reference.position)] = plant.setup.reports ? plant.drive.position : 0;
    given |= plant.setup.reports ? BIT(SLOT(in.admittance.reference.position)) : 0;
    given |= client->gives_offset ? BIT(SLOT(in.admittance.input.position)) : 0;
    if (plant.setup.uses_shm) {
        write_shm(values, given);
    } else {
        port_write(&client->modbus->ports[plant.axis], &axis_signal_table, values, given, 0);
        exchange_publish_modbus(plant.exchange, client->modbus);
    }
}
