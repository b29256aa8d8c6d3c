/* _exit is caught by rewriting the tables through which the loaded objects call it. LD_PRELOAD
 * would do the same, but in every process of the benchmark, and sanitized programs refuse it. */
#include "helpers/tracer/exits.h"

#include "helpers/tracer/protocol.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXIT_PATIENCE 30.0

/* A signal may have stopped a thread that holds a lock which `finish` needs. */
#define SIGNAL_PATIENCE 1.0

static struct {
    void (*tick)(void), (*finish)(void);
    double period;
    pid_t process; /* a forked child inherits the hooks, but not the thread */
    sem_t asked, finished;
    atomic_int signal;
} watch;

static bool wait_for(sem_t *semaphore, double seconds)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    long nanoseconds = until.tv_nsec + (long)(seconds * 1e9);
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    while (sem_timedwait(semaphore, &until) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

static void die_of(int number)
{
    signal(number, SIG_DFL);
    kill(getpid(), number);
}

static void *keep_watch(void *unused)
{
    pthread_setname_np(pthread_self(), TRACER_THREAD);
    while (!wait_for(&watch.asked, watch.period))
        watch.tick();
    watch.finish();
    if (watch.signal)
        die_of(watch.signal);
    sem_post(&watch.finished);
    return unused;
}

static bool finish_within(double seconds)
{
    if (getpid() != watch.process)
        return true;
    sem_post(&watch.asked);
    return wait_for(&watch.finished, seconds) && sem_post(&watch.finished) == 0;
}

static void before_exit(void)
{
    finish_within(EXIT_PATIENCE);
}

static _Noreturn void instead_of_exit(int status)
{
    before_exit();
    for (;;)
        syscall(SYS_exit_group, status);
}

static void on_signal(int number)
{
    /* A handler that the program set later may call the one that it replaced, and go on. */
    struct sigaction current;
    if (sigaction(number, NULL, &current) != 0 || current.sa_handler != on_signal)
        return;
    int saved = errno;
    watch.signal = number;
    if (finish_within(SIGNAL_PATIENCE))
        die_of(number);
    errno = saved;
}

static void catch_if_fatal(int number)
{
    struct sigaction current, ours = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    if (sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_DFL)
        sigaction(number, &ours, NULL);
}

static const ElfW(Phdr) * find_segment(const struct dl_phdr_info *object, ElfW(Word) type)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type)
            return &object->dlpi_phdr[i];
    return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    const ElfW(Phdr) *segment = find_segment(object, PT_DYNAMIC);
    const ElfW(Dyn) *entry = segment ? (void *)(object->dlpi_addr + segment->p_vaddr) : NULL;
    for (; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has relocated these addresses in most objects, but not in read-only ones. */
static const void *dynamic_table(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    uintptr_t address = dynamic_value(object, tag);
    return (void *)(address < object->dlpi_addr ? object->dlpi_addr + address : address);
}

static void redirect_slot(const struct dl_phdr_info *object, uintptr_t offset)
{
    uintptr_t size = getpagesize(), page = offset & -size;
    const ElfW(Phdr) *sealed = find_segment(object, PT_GNU_RELRO);
    bool read_only =
        sealed && offset >= sealed->p_vaddr && page < ((sealed->p_vaddr + sealed->p_memsz) & -size);
    void *start = (void *)(object->dlpi_addr + page);
    if (read_only && mprotect(start, size, PROT_READ | PROT_WRITE) != 0)
        return;
    *(void (**)(int))(object->dlpi_addr + offset) = instead_of_exit;
    if (read_only)
        mprotect(start, size, PROT_READ);
}

#if defined(__x86_64__)
#define IS_SLOT(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#else
#define IS_SLOT(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#endif

static void redirect_table(const struct dl_phdr_info *object, int table_tag, int size_tag)
{
    const ElfW(Rela) *relocations = dynamic_table(object, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    size_t count = dynamic_value(object, size_tag) / sizeof *relocations;
    for (size_t i = 0; i < count; i++) {
        if (!IS_SLOT(ELF64_R_TYPE(relocations[i].r_info)))
            continue;
        const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
        if (strcmp(name, "_exit") == 0 || strcmp(name, "_Exit") == 0)
            redirect_slot(object, relocations[i].r_offset);
    }
}

static int redirect_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size, (void)data;
    redirect_table(object, DT_JMPREL, DT_PLTRELSZ);
    redirect_table(object, DT_RELA, DT_RELASZ);
    return 0;
}

/* The thread takes no signal, so that the program's own threads still get them all. */
static bool start_thread(void)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&thread, NULL, keep_watch, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started && pthread_detach(thread) == 0;
}

void exits_watch(void (*tick)(void), double period, void (*finish)(void))
{
    watch.tick = tick;
    watch.period = period;
    watch.finish = finish;
    watch.process = getpid();
    sem_init(&watch.asked, 0, 0);
    sem_init(&watch.finished, 0, 0);
    if (!start_thread())
        return;
    atexit(before_exit);
    at_quick_exit(before_exit);
    dl_iterate_phdr(redirect_object, NULL);
    catch_if_fatal(SIGTERM);
    catch_if_fatal(SIGINT);
    catch_if_fatal(SIGHUP);
}
