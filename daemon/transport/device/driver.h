/*
 * What a protocol provides. The thread, the back-off, the log and the gate on setpoints are shared.
 * The main thread opens and closes. The other calls but `cut` belong to the device's thread, and
 * may block for about its time-out.
 */
#pragma once

#include "config/device_config.h"

/* From best to worst. */
enum device_outcome {
    DEVICE_DONE,
    DEVICE_NO_NEWS,  /* a stream has given nothing to act on yet, and nothing is wrong */
    DEVICE_REFUSED,  /* the device said no; the connection is still good */
    DEVICE_WITHHELD, /* nothing was sent, for want of a fresh value */
    DEVICE_ALARM,    /* a stream goes on, but says that its units must stop */
    DEVICE_LOST,     /* it has to be connected again */
};

/* What is to be written in one poll. Masks have a bit for each entry of the write list. */
struct device_outbox {
    uint64_t entries;
    uint64_t leading;   /* these must have arrived before the others, or arrive with them */
    uint64_t delivered; /* the driver adds those that the device has acknowledged */
    double value[MAX_DEVICE_VALUES]; /* in the signals' own units */
    /* Call it before each message. If it fails, send nothing and give DEVICE_WITHHELD. */
    bool (*refresh)(struct device_outbox *outbox, struct error *error);
};

/* What a streaming driver knows beside its values, as of its last read. */
struct stream_facts {
    uint64_t readings, lost; /* since it was opened */
    /* Likewise, how often its force sensor has zeroed itself, and its zero may have changed. */
    uint64_t zeroings, possible_zeroings;
    int backlog;       /* the messages that this read took */
    bool is_behind;    /* the setpoints must wait for the machine */
    char identity[96]; /* what the device has said of itself, or "" */
};

struct device_driver {
    /* Gives the handle that the others take, or NULL. It does not connect. It borrows `config`. */
    void *(*open)(const struct device_config *config, struct error *error);
    void (*close)(void *device);
    /* From any thread: the call in progress and all later ones fail at once. */
    void (*cut)(void *device);

    /* At first, and after each DEVICE_LOST. */
    bool (*connect)(void *device, struct error *error);
    /*
     * Fills in every value that it offers, in SI units or as the user's scale has them. A stream
     * waits for a reading and gives the newest; with DEVICE_ALARM, NaN for what cannot be trusted.
     */
    enum device_outcome (*read)(void *device, double *values, struct error *error);
    /* With no entries, a device that offers no values must still show that it answers. */
    enum device_outcome (*write)(void *device, struct device_outbox *outbox, struct error *error);

    /* Only a driver that streams has this. It lasts as long as the handle. */
    const struct stream_facts *(*facts)(void *device);
    /* Only one whose link may be shared has these, around each poll. False: connect again. */
    bool (*take_turn)(void *device);
    void (*end_turn)(void *device);
};

const struct device_driver *device_driver_of(const struct device_config *config);
