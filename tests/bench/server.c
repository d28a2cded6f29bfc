// An App Server that costs next to nothing, so that the benchmark measures its client. It ends within a minute of its start,
// or of its latest million deltas.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TURN "\"threadId\":\"0190a000-0000-7000-8000-%012d\",\"turnId\":\"0190b000-0000-7000-8000-%012d\""
#define OF_TURN "\"threadId\":\"0190a000-0000-7000-8000-%012d\",\"turn\":{\"id\":\"0190b000-0000-7000-8000-%012d\""

static char line[1 << 16], buffer[1 << 16];
static int threads;

static long number_after(const char *key) { return atol(strstr(line, key) + strlen(key)); }
static int asks(const char *method) { return strstr(line, method) != NULL; }

static long long micros(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static void delta(int thread, int item, long long number, const char *rest) {
  printf("{\"method\":\"item/agentMessage/delta\",\"params\":{" TURN ",\"itemId\":\"msg_%d\",\"delta\":\"%lld%s\"},\"emittedAtMs\":%lld}\n",
         thread, thread, item, number, rest, 1790000000000 + number % 1000);
}

static void complete_turns(void) {
  for (int thread = 0; thread < threads; thread++) {
    printf("{\"method\":\"turn/completed\",\"params\":{" OF_TURN ",\"status\":\"completed\",\"items\":[]}}}\n", thread, thread);
  }
}

static void flood(long count, int items) {
  for (long serial = 0; serial < count; serial++) {
    if (serial % 1000000 == 0) alarm(60);
    delta(serial % threads, 1 + serial / threads % items, serial, serial % 10 ? " word " : " 汉字 ");
  }
  complete_turns();
}

// Each delta holds the time at which it was written. The threads take turns, evenly spaced.
static void paced(long count) {
  long long start = micros();
  for (long serial = 0; serial < count; serial++) {
    long long wait = start + serial * 10000 / threads - micros();
    if (wait > 0) usleep(wait);
    delta(serial % threads, 1, micros(), ";");
    fflush(stdout);
  }
  complete_turns();
}

static void history(long bytes, const char *wide) {
  printf("\"data\":[");
  for (long serial = 0; bytes > 0; serial++) {
    bytes -= printf("{\"type\":\"agentMessage\",\"id\":\"msg_%ld\",\"text\":\"%0400ld%s\"},", serial, serial, serial % 10 ? "" : wide);
  }
  printf("null]");
}

static void noise(long bytes) {
  static char chunk[1 << 16];
  memset(chunk, 'e', sizeof chunk);
  for (; bytes > 0; bytes -= sizeof chunk) fwrite(chunk, 1, sizeof chunk, stderr);
  fputs("the end", stderr);
}

int main(void) {
  alarm(60);
  setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
  while (fgets(line, sizeof line, stdin)) {
    if (!asks("\"id\":")) continue;
    if (asks("bench/flood")) flood(number_after("\"size\":"), asks("bench/flood/alternating") ? 2 : 1);
    if (asks("bench/stderr")) noise(number_after("\"size\":"));

    int thread = asks("turn/start") ? number_after("8000-") : threads;
    printf("{\"id\":%ld,\"result\":{", number_after("\"id\":"));
    if (asks("bench/history")) history(number_after("\"size\":"), asks("bench/history/ascii") ? "" : "汉字");
    if (asks("turn/start")) printf("\"turn\":{\"id\":\"0190b000-0000-7000-8000-%012d\"}", thread);
    if (asks("thread/start")) {
      printf("\"thread\":{\"id\":\"0190a000-0000-7000-8000-%012d\"},", threads++);
      printf("\"approvalPolicy\":\"on-request\",\"approvalsReviewer\":\"user\",\"sandbox\":{\"type\":\"readOnly\"},");
      printf("\"cwd\":\"/\",\"runtimeWorkspaceRoots\":[\"/\"]");
    }
    if (asks("config/read")) printf("\"config\":{}");
    printf("}}\n");
    if (asks("turn/start")) {
      printf("{\"method\":\"item/started\",\"params\":{" TURN ",\"item\":{\"type\":\"agentMessage\",\"id\":\"msg_1\",\"text\":\"\"}}}\n", thread, thread);
    }
    if (asks("bench/paced")) paced(number_after("\"size\":"));
    fflush(stdout);
  }
}
