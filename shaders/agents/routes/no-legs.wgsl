// On open ground, this stands in for check-leg.wgsl.
fn checkLeg(agent: Agent, own: Body, due: DueAgent, state: ptr<function, AgentState>) {}
