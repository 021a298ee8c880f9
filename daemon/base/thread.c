#include "base/thread.h"

#include <signal.h>
#include <string.h>

#include "base/clock.h"

bool thread_start(pthread_t *thread, const char *name, void *(*body)(void *), void *argument,
                  struct error *error)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(thread, &attributes, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (cause)
        return FAIL(error, "cannot start the %s thread: %s", name, strerror(cause));
    pthread_setname_np(*thread, name);
    return true;
}

bool thread_join_within(pthread_t thread, double seconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct timespec until = to_timespec(now.tv_sec * NS_PER_S + now.tv_nsec + to_ns(seconds));
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}
