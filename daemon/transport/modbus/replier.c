#include "transport/modbus/replier.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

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

static void put_word(uint8_t *bytes, int word)
{
    bytes[0] = (uint8_t)(word >> 8);
    bytes[1] = (uint8_t)word;
}

/*
 * The pair's two system calls would make a cyclic FC23 slower than a bare libmodbus server's by
 * more than a tenth. So replies that carry registers are built here.
 */
static int answer_with_registers(const struct modbus_replier *replier,
                                 const struct modbus_request *request, uint8_t *reply)
{
    int bytes = 2 * request->read.count, size = MBAP_SIZE + 2 + bytes;
    memcpy(reply, request->frame, MBAP_SIZE + 1);
    put_word(reply + MBAP_LENGTH_AT, size - MBAP_SIZE + 1);
    reply[MBAP_SIZE + 1] = (uint8_t)bytes;
    for (int i = 0; i < request->read.count; i++)
        put_word(reply + MBAP_SIZE + 2 + 2 * i, replier->registers[i]);
    return size;
}

int replier_answer(struct modbus_replier *replier, const struct modbus_request *request,
                   uint8_t *reply)
{
    if (request->read.count && !request->is_bits)
        return answer_with_registers(replier, request, reply);
    if (request->function == FUNCTION_DIAGNOSTICS) {
        /* An echo, which libmodbus does not know. */
        memcpy(reply, request->frame, request->size);
        return request->size;
    }

    /* What libmodbus stores here is not used: the write has been carried out already. */
    int first = request->read.count ? request->read.first : request->write.first;
    modbus_mapping_t window = {
        .start_bits = first,
        .start_input_bits = first,
        .start_registers = first,
        .nb_bits = COUNT_OF(replier->bits),
        .nb_input_bits = COUNT_OF(replier->bits),
        .nb_registers = COUNT_OF(replier->registers),
        .tab_bits = replier->bits,
        .tab_input_bits = replier->bits,
        .tab_registers = replier->registers,
    };
    int sent = modbus_reply(replier->context, request->frame, request->size, &window);
    return collect(replier, sent, reply);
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
