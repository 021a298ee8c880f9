/* The messages of ATI's RDT, which OnRobot's compute box speaks too. Pure. */
#pragma once

#include "config/device_config.h"

#define RDT_REQUEST_SIZE 8
#define RDT_RECORD_SIZE 36
#define RDT_LARGEST_DATAGRAM (40 * RDT_RECORD_SIZE)
#define RDT_QUERY_SIZE 20
#define RDT_CALIBRATION_SIZE 24

enum rdt_command {
    RDT_STOP = 0x0000,
    RDT_START = 0x0002, /* with 0: without end */
    ONROBOT_FILTER = 0x0081,
    ONROBOT_PERIOD = 0x0082, /* in ms */
};

void rdt_request(uint8_t bytes[RDT_REQUEST_SIZE], enum rdt_command command, uint32_t argument);

extern const uint8_t rdt_calibration_query[RDT_QUERY_SIZE];

struct rdt_calibration {
    double counts_per_force, counts_per_torque; /* for 1 N and 1 N m */
};

bool rdt_parse_calibration(const uint8_t reply[RDT_CALIBRATION_SIZE], bool is_onrobot,
                           struct rdt_calibration *calibration, struct error *error);

struct rdt_record {
    uint32_t sequence, sample, status;
    int32_t counts[WRENCH_VALUES];
};

/* One stream, from its start. Start from {is_onrobot}. */
struct rdt_stream {
    bool is_onrobot;
    bool has_record;
    struct rdt_record newest;

    /* What the datagrams have brought since the caller last cleared it. */
    struct rdt_news {
        uint64_t readings; /* records with a newer sample than the one before */
        uint64_t repeats;  /* with the same sample */
        uint64_t lost;
        uint32_t bad_status; /* the first among them, or 0 */
        size_t odd_size;     /* of a datagram that is not whole records, or 0 */
        bool has_rebooted;
    } news;
};

bool rdt_sample_has_restarted(uint32_t before, uint32_t now);

void rdt_take_datagram(struct rdt_stream *stream, const uint8_t *bytes, size_t size);

void rdt_explain_status(uint32_t status, bool is_onrobot, struct error *error);
