/* Threads that end with the call. A pool, such as OpenMP's, would hang a forked child. */
#ifndef WW_TOGETHER_H
#define WW_TOGETHER_H

#include <pthread.h>

#define WW_MOST_THREADS 256

/* Runs `work` on up to `threads` threads, this one among them. They share items by WW_NEXT. */
static inline void ww_together(void *(*work)(void *), void *shared, int threads) {
    pthread_t others[WW_MOST_THREADS];
    int started = 0;
    while (started + 1 < threads && started < WW_MOST_THREADS && !pthread_create(others + started, 0, work, shared))
        started++;
    work(shared);
    while (started) pthread_join(others[--started], 0);
}

/* Adds to a shared counter, and gives what it was. */
#define WW_NEXT(counter, step) __atomic_fetch_add(&(counter), step, __ATOMIC_RELAXED)

#endif
