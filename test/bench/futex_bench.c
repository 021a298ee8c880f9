/* The baseline for shared memory: two processes that wake each other, with no data or time-out. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/futex.h"
#include "bench/series.h"
#include "rt/realtime.h"

struct table {
    _Atomic uint32_t ping __attribute__((aligned(64))), pong __attribute__((aligned(64)));
};

static void await_change(_Atomic uint32_t *word, uint32_t from)
{
    while (atomic_load(word) == from)
        syscall(SYS_futex, word, FUTEX_WAIT, from, NULL, NULL, 0);
}

static void hit(_Atomic uint32_t *word)
{
    atomic_fetch_add(word, 1);
    futex_wake_all(word);
}

static void exchange(void *context, int number)
{
    struct table *table = context;
    hit(&table->ping);
    await_change(&table->pong, number);
}

int main(int word_count, char **words)
{
    if (word_count != 4)
        give_up("Usage: futex_bench PARTNER_CPU PARTNER_PRIORITY EXCHANGES");
    struct table *table =
        mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t partner = table == MAP_FAILED ? -1 : fork();
    if (partner < 0)
        give_up("cannot start the partner: %m");
    if (partner == 0) {
        struct error error;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (!realtime_pin(pthread_self(), whole_number(words[1]), &error) ||
            !realtime_set_priority(pthread_self(), whole_number(words[2]), &error)) {
            kill(getppid(), SIGTERM);
            give_up("%s", error.text);
        }
        for (uint32_t number = 0;; number++) {
            await_change(&table->ping, number);
            hit(&table->pong);
        }
    }
    time_round_trips(whole_number(words[3]), exchange, table);
    kill(partner, SIGKILL);
    waitpid(partner, NULL, 0);
}
