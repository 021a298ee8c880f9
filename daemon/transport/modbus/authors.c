#include "transport/modbus/authors.h"

void authors_note_write(struct input_authors *authors, const struct signal_table *table,
                        const struct modbus_peer *peer, slot_mask slots, int64_t now)
{
    FOR_EACH_BIT (slot, slots & ~authors->slots)
        authors->slots |= table->at[slot].flags & PERISHABLE ? BIT(slot) : 0;
    FOR_EACH_BIT (slot, authors->slots)
        if ((slots & BIT(slot)) || authors->of[slot].peer == peer)
            authors->of[slot] = (struct input_author){peer, now};
}

slot_mask authors_silent_slots(const struct input_authors *authors, const struct modbus_peer *peer,
                               int64_t since)
{
    slot_mask silent = 0;
    FOR_EACH_BIT (slot, authors->slots)
        if (authors->of[slot].peer != peer && authors->of[slot].heard_at < since)
            silent |= BIT(slot);
    return silent;
}

void authors_forget(struct input_authors *authors, const struct modbus_peer *peer)
{
    FOR_EACH_BIT (slot, authors->slots)
        if (authors->of[slot].peer == peer)
            authors->of[slot].peer = NULL;
}
