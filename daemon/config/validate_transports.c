#include <math.h>
#include <stdio.h>
#include <string.h>

#include "config/loader.h"
#include "config/paths.h"

static enum register_type natural_type(const struct config *config, struct signal_ref signal)
{
    if (!slot_is_signal(signal.slot))
        return signal.slot == SLOT_TICK ? TYPE_UINT32 : TYPE_UINT16;
    enum signal_kind kind = signal_entry_of(&config->engine, signal)->kind;
    return kind == SIGNAL_NUMBER ? TYPE_FLOAT32 : kind == SIGNAL_U32 ? TYPE_UINT32 : TYPE_UINT16;
}

static int register_end(const struct register_config *entry)
{
    return entry->plan.address + register_width(entry->plan.type);
}

static bool plan_content(struct loader *loader, const char *path, struct register_config *entry)
{
    enum register_type natural = TYPE_FLOAT32;
    if (entry->signal[0]) {
        if (!config_find_register_signal(loader->config, entry->signal, &entry->plan.signal,
                                         loader->error))
            return REFUSE_AS_TOLD(loader, path, "signal");
        natural = natural_type(loader->config, entry->plan.signal);
    }
    entry->plan.type = entry->type == UNSET ? natural : (enum register_type)entry->type;
    if (fabs(entry->scale) < 1 / (LARGEST * LARGEST))
        return REFUSE(loader, path, "scale", "it must not be 0");
    if (natural != TYPE_FLOAT32 && entry->scale != 1)
        return REFUSE(loader, path, "scale", "%s holds bits or a count, which cannot be scaled",
                      entry->signal);
    return true;
}

static bool plan_register(struct loader *loader, const struct register_list *list, int index)
{
    struct register_config *entry = list_item(list->row, list->entries, index);
    char list_path[FULL_PATH_SIZE], path[FULL_PATH_SIZE];
    path_extend(list_path, list->prefix, list->row->key);
    path_of_item(path, list->row, list_path, entry->name, index);
    if (!plan_content(loader, path, entry))
        return false;

    entry->plan.address = entry->address != UNSET ? entry->address
                          : index > 0             ? register_end(entry - 1)
                                                  : list->first;
    if (entry->plan.address == UNSET)
        return REFUSE(loader, path, "address", "the first entry needs one");
    if (register_end(entry) > list->end)
        return REFUSE(loader, path, "address", "the value would end at %d, past register %d",
                      register_end(entry) - 1, list->end - 1);

    for (int i = 0; i < index && !list->may_overlap; i++) {
        const struct register_config *other = register_at(list->entries, i);
        if (entry->plan.address < register_end(other) && other->plan.address < register_end(entry))
            return REFUSE(loader, path, "address", "it overlaps %s, at %d to %d", other->signal,
                          other->plan.address, register_end(other) - 1);
    }
    return true;
}

bool plan_registers(struct loader *loader, struct register_list list)
{
    for (int i = 0; i < list.entries->count; i++)
        if (!plan_register(loader, &list, i))
            return false;
    return true;
}

static bool plan_networks(struct loader *loader, const char *key, const struct texts *texts,
                          struct network *networks)
{
    for (int i = 0; i < texts->count; i++)
        if (!network_parse(texts->at[i], &networks[i], loader->error))
            return REFUSE_AS_TOLD(loader, "modbus", key);
    return true;
}

static bool plan_listener(struct loader *loader, struct modbus_config *modbus)
{
    struct endpoint *endpoint = &modbus->plan.listen;
    char text[2 * PATH_SIZE];
    bool port_alone = !modbus->listen[strspn(modbus->listen, "0123456789")];
    snprintf(text, sizeof text, "%s%s", port_alone ? "127.0.0.1:" : "", modbus->listen);
    if (!endpoint_parse(text, MODBUS_PORT, endpoint, loader->error))
        return REFUSE_AS_TOLD(loader, "modbus", "listen");
    if (strcmp(endpoint->host, "localhost") == 0)
        snprintf(endpoint->host, sizeof endpoint->host, "127.0.0.1");

    struct in6_addr address;
    if (!address_parse(endpoint->host, &address))
        return REFUSE(loader, "modbus", "listen",
                      "'%s' is not an IP address; 0.0.0.0 stands for every interface",
                      endpoint->host);
    if (!address_is_loopback(&address) && modbus->allow_write.count == 0)
        return REFUSE(loader, "modbus", "listen",
                      "Modbus has no authentication, so listening beyond loopback needs "
                      "allowWrite, the list of addresses or networks that may write");
    return true;
}

static bool validate_modbus(struct loader *loader, struct modbus_config *modbus)
{
    if (modbus->priority >= loader->config->realtime.priority)
        return REFUSE(loader, "modbus", "priority", "it must be below realtime/priority, %d",
                      loader->config->realtime.priority);
    return plan_listener(loader, modbus) &&
           plan_networks(loader, "allowWrite", &modbus->allow_write, modbus->plan.writers) &&
           plan_networks(loader, "allowRead", &modbus->allow_read, modbus->plan.readers) &&
           plan_registers(loader, (struct register_list){
                                      param_find(modbus_rows, "registers"), &modbus->registers,
                                      "modbus", USER_REGISTERS_FIRST, USER_REGISTERS_END, false});
}

bool validate_transports(struct loader *loader)
{
    struct config *config = loader->config;
    if (config->modbus.present && !validate_modbus(loader, &config->modbus))
        return false;
    for (int i = 0; i < config->devices.count; i++)
        if (!validate_device(loader, (struct device_config *)config->devices.items + i))
            return false;
    return true;
}
