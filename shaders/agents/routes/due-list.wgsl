// The agents that look at their fields in this step, in no fixed order. Looking is dear, and most steps need none, so
// it has an invocation only for each of these.
struct DueAgent {
  body: u32,
  // The body of the member that it pursues, or its own.
  targetBody: u32,
}
