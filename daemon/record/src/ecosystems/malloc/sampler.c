// Samples the bytes that a program asks of malloc. The recorder loads it with LD_PRELOAD.
//
// All bytes are laid end to end, and cut into stretches of random length. The allocation in which a stretch ends is
// charged for that stretch. So the samples add up to the true total, and each stack gets its share on average.
//
// A sample is a line with its bytes and its stretches, and then its stack.
// A native program's stack is written here, one line for each frame. Python writes its own when it gets a signal:
// see flameline_allocations.py.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// A stretch is this part of all the bytes so far, so that a run has a few thousand samples whatever it allocates.
enum { PARTS = 1000, SHORTEST_STRETCH = 4096, MOST_FRAMES = 256 };

static _Atomic uint64_t allocated, next_end = UINT64_MAX;
static atomic_flag is_sampling = ATOMIC_FLAG_INIT;
static __thread __attribute__((tls_model("initial-exec"))) bool is_own_work;
// Only the thread that has set `is_sampling` uses these.
static uint64_t last_end;
static unsigned seed;
static char program[PATH_MAX], folder[PATH_MAX];
static int python_file = -1;
// Set only for a Python that needs `is_between_frames`.
static char *(*python_thread)(void);
static void *python_none;

static uint64_t stretch(uint64_t start) {
  uint64_t mean = start / PARTS > SHORTEST_STRETCH ? start / PARTS : SHORTEST_STRETCH;
  return mean / 2 + (uint64_t)(mean * (rand_r(&seed) / (RAND_MAX + 1.0)));
}

// A forked child starts here too, since its parent's bytes are not its own.
static void start(void) {
  seed = getpid();
  allocated = last_end = 0;
  next_end = stretch(0);
  atomic_flag_clear(&is_sampling);
}

// The file is opened each time, since the program may close or reuse any descriptor.
static void write_native_sample(unsigned long long bytes, unsigned stretches) {
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/%d.samples", folder, getpid());
  FILE *file = fopen(path, "ae");
  if (!file) return;
  fprintf(file, "%llu %u %s\n", bytes, stretches, program);
  void *frames[MOST_FRAMES];
  for (int at = 0, count = backtrace(frames, MOST_FRAMES); at < count; at++) {
    Dl_info symbol;
    struct link_map *module;
    if (!dladdr1(frames[at], &symbol, (void **)&module, RTLD_DL_LINKMAP)) continue;
    // A return address may be the first of the next line.
    uintptr_t address = (uintptr_t)frames[at] - module->l_addr - 1;
    fprintf(file, "\t%llx %s\n", (unsigned long long)address, module->l_name[0] ? module->l_name : program);
  }
  fclose(file);
}

// The first releases of Python 3.13 crash if they write a stack whose innermost frame has no code. That is so for a moment
// when a function returns to C.
static bool is_between_frames(void) {
  enum { CURRENT_FRAME = 72 };
  char *thread = python_thread ? python_thread() : NULL;
  void **frame = thread ? *(void ***)(thread + CURRENT_FRAME) : NULL;
  return frame && frame[0] == python_none;
}

static void take_sample(uint64_t now) {
  if (is_between_frames()) return;
  uint64_t end = last_end;
  unsigned stretches = 0;
  for (; next_end <= now; next_end += stretch(end), stretches++) end = next_end;
  unsigned long long bytes = end - last_end;
  last_end = end;
  if (bytes == 0) return;
  if (python_file < 0) write_native_sample(bytes, stretches);
  else if (dprintf(python_file, "%llu %u \n", bytes, stretches) > 0) raise(SIGURG);
}

static void count(size_t size) {
  if (is_own_work || next_end == UINT64_MAX) return;
  uint64_t now = atomic_fetch_add_explicit(&allocated, size, memory_order_relaxed) + size;
  // While another thread takes a sample, the stretch is left to the next allocation.
  if (now < next_end || atomic_flag_test_and_set(&is_sampling)) return;
  int error = errno;
  is_own_work = true;
  take_sample(now);
  is_own_work = false;
  errno = error;
  atomic_flag_clear(&is_sampling);
}

// Python calls this with the file that it writes its stacks to, and with -1 to stop.
void flameline_sample_python(int file, int is_3_13) {
  next_end = UINT64_MAX;
  if (file < 0) return;
  if (is_3_13 && sizeof(void *) == 8) {
    python_thread = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    python_none = dlsym(RTLD_DEFAULT, "_Py_NoneStruct");
  }
  python_file = file;
  start();
}

__attribute__((constructor)) static void sample_native_program(void) {
  const char *given = getenv("FLAMELINE_SAMPLES");
  if (!given || readlink("/proc/self/exe", program, sizeof program - 1) < 0) return;
  snprintf(folder, sizeof folder, "%s", given);
  // The first call loads the unwinder, which is not safe from within malloc.
  void *frame;
  backtrace(&frame, 1);
  pthread_atfork(NULL, NULL, start);
  start();
}

// Defines `usual` as the function that this library hides. An older dlsym calls calloc, and accepts that it fails.
#define FIND_USUAL(name, failure)        \
  static __typeof__(name) *usual;        \
  if (!usual) {                          \
    static __thread __attribute__((tls_model("initial-exec"))) volatile bool is_finding; \
    if (is_finding) return failure;      \
    is_finding = true;                   \
    usual = dlsym(RTLD_NEXT, #name);     \
    is_finding = false;                  \
  }

void *malloc(size_t size) {
  FIND_USUAL(malloc, NULL)
  void *block = usual(size);
  if (block) count(size);
  return block;
}

void *calloc(size_t items, size_t size) {
  FIND_USUAL(calloc, NULL)
  void *block = usual(items, size);
  if (block) count(items * size);
  return block;
}

// It is counted first: until it has the new block, Python's own stack may point into the old one.
void *realloc(void *old, size_t size) {
  FIND_USUAL(realloc, NULL)
  if (size <= PTRDIFF_MAX) count(size);
  return usual(old, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
  FIND_USUAL(aligned_alloc, NULL)
  void *block = usual(alignment, size);
  if (block) count(size);
  return block;
}

int posix_memalign(void **block, size_t alignment, size_t size) {
  FIND_USUAL(posix_memalign, ENOMEM)
  int error = usual(block, alignment, size);
  if (!error) count(size);
  return error;
}
