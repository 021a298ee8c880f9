#include "transport/modbus_replier.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define FC23_WRITE_ADDRESS (MBAP_SIZE + 5)

bool replier_open(struct modbus_replier *replier, struct error *error)
{
    /* Never connected: the context only stands for the TCP framing. */
    replier->context = modbus_new_tcp(NULL, 0);
    if (!replier->context ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, replier->pair) != 0) {
        error_set(error, "cannot set up libmodbus: %m");
        modbus_free(replier->context);
        return false;
    }
    modbus_set_socket(replier->context, replier->pair[0]);
    return true;
}

void replier_close(struct modbus_replier *replier)
{
    modbus_free(replier->context);
    close(replier->pair[0]);
    close(replier->pair[1]);
}

static int collect(const struct modbus_replier *replier, int sent, uint8_t *reply)
{
    return sent > 0 ? (int)recv(replier->pair[1], reply, MAX_FRAME_SIZE, 0) : -1;
}

int replier_answer(struct modbus_replier *replier, const struct modbus_request *request,
                   uint8_t *reply)
{
    /* The reply's buffer serves as a copy of the request until it is collected. */
    memcpy(reply, request->frame, request->size);
    if (request->function == FUNCTION_DIAGNOSTICS)
        return request->size; /* an echo, which libmodbus does not know */
    if (request->function == MODBUS_FC_WRITE_AND_READ_REGISTERS) {
        /* libmodbus would store the written values over those to be read; send them past. */
        int past = request->read.first + request->read.count;
        reply[FC23_WRITE_ADDRESS] = (uint8_t)(past >> 8);
        reply[FC23_WRITE_ADDRESS + 1] = (uint8_t)past;
    }

    int first = request->read.count ? request->read.first : request->write.first;
    modbus_mapping_t window = {
        .start_bits = first,
        .start_input_bits = first,
        .start_registers = first,
        .start_input_registers = first,
        .nb_bits = COUNT_OF(replier->bits),
        .nb_input_bits = COUNT_OF(replier->bits),
        .nb_registers = COUNT_OF(replier->registers),
        .nb_input_registers = COUNT_OF(replier->registers),
        .tab_bits = replier->bits,
        .tab_input_bits = replier->bits,
        .tab_registers = replier->registers,
        .tab_input_registers = replier->registers,
    };
    return collect(replier, modbus_reply(replier->context, reply, request->size, &window), reply);
}

int replier_refuse(struct modbus_replier *replier, const struct modbus_request *request,
                   int exception, uint8_t *reply)
{
    /* libmodbus adds 0x80 to the function, which would clear that bit where it is set. */
    uint8_t head[MBAP_SIZE + 1];
    memcpy(head, request->frame, sizeof head);
    head[MBAP_SIZE] &= 0x7f;
    return collect(replier, modbus_reply_exception(replier->context, head, exception), reply);
}
