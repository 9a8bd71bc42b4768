// Preloaded into the tests and all that they start. It adds the seconds in CLOCK_OFFSET_FILE to the time of day, so
// the emulator's timers and the unmodified functions move forward together. Monotonic time, and so timeouts, stay real.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int (*real_clock_gettime)(clockid_t, struct timespec *);
static const volatile int64_t *offset;

__attribute__((constructor)) static void open_offset(void) {
    real_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    int file = open(getenv("CLOCK_OFFSET_FILE"), O_RDONLY);
    offset = mmap(NULL, sizeof *offset, PROT_READ, MAP_SHARED, file, 0);
    if (offset == MAP_FAILED) abort();
    close(file);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    // Another library may ask for the time before this one's constructor has run.
    if (!offset) open_offset();
    int result = real_clock_gettime(clock, time);
    if (clock == CLOCK_REALTIME) time->tv_sec += *offset;
    return result;
}
