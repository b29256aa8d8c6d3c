/* A trace that could not be written in full is emptied, which its reader takes for an error. */
#include "helpers/tracer/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    char path[PATH_MAX]; /* empty until there is something to write */
    bool broken;
    size_t length;
    char pending[1 << 16];
} output = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local uint64_t thread_id;

static void forget_parent(void)
{
    pthread_mutex_init(&output.lock, NULL);
    output.path[0] = '\0';
    output.length = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

/* No descriptor is kept, since programs close those that they do not know. */
static int open_trace(void)
{
    if (output.path[0])
        return open(output.path, O_WRONLY | O_APPEND | O_CLOEXEC);
    const char *folder = getenv(TRACER_FOLDER_VARIABLE);
    if (!folder)
        return -1;
    snprintf(output.path, sizeof output.path, "%s/%d-XXXXXX", folder, getpid());
    return mkostemp(output.path, O_CLOEXEC);
}

static void write_pending(void)
{
    int saved = errno;
    if (output.length && !output.broken) {
        int fd = open_trace();
        output.broken = write(fd, output.pending, output.length) != (ssize_t)output.length;
        if (fd >= 0)
            close(fd);
        if (output.broken && truncate(output.path, 0) != 0)
            output.path[0] = '\0';
    }
    output.length = 0;
    errno = saved;
}

static char *put_number(char *at, uint64_t number)
{
    char digits[20];
    size_t count = 0;
    do
        digits[count++] = '0' + number % 10;
    while (number /= 10);
    *at++ = ' ';
    while (count)
        *at++ = digits[--count];
    return at;
}

static char *put_text(char *at, const char *text)
{
    *at++ = ' ';
    for (size_t i = 0; text[i] && i < TRACE_TEXT_LIMIT; i++)
        *at++ = text[i] == '\n' ? ' ' : text[i];
    return at;
}

void output_line(TraceTag tag, const uint64_t *numbers, size_t count, const char *text)
{
    pthread_mutex_lock(&output.lock);
    if (sizeof output.pending - output.length < TRACE_LINE_LIMIT)
        write_pending();
    char *at = output.pending + output.length;
    *at++ = tag;
    for (size_t i = 0; i < count; i++)
        at = put_number(at, numbers[i]);
    if (text)
        at = put_text(at, text);
    *at++ = '\n';
    output.length = at - output.pending;
    pthread_mutex_unlock(&output.lock);
}

void output_commit(void)
{
    pthread_mutex_lock(&output.lock);
    write_pending();
    pthread_mutex_unlock(&output.lock);
}

void output_fault(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    output_line(TRACE_FAULT, NO_NUMBERS, text);
    output_commit();
}

uint64_t output_thread(void)
{
    if (!thread_id)
        thread_id = syscall(SYS_gettid);
    return thread_id;
}

uint64_t output_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}
