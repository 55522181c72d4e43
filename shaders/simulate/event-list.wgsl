// For a kernel that tells the CPU what has happened. src/simulation/event-list.ts reads the list.
struct EventList {
  // Of the events that were offered. Those past the end of `entries` were refused.
  count: atomic<u32>,
  entries: array<SimulationEvent>,
}

// The system gives these words their meaning.
struct SimulationEvent {
  subject: u32,
  kind: u32,
  detail: u32,
}

@group(0) @binding(0) var<storage, read_write> eventList: EventList;

// False if the list is full. The caller must then offer the event again in its next run.
fn reportEvent(event: SimulationEvent) -> bool {
  let index = atomicAdd(&eventList.count, 1);
  if (index >= arrayLength(&eventList.entries)) {
    return false;
  }
  eventList.entries[index] = event;
  return true;
}
