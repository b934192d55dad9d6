//! What runs inside a simulation's pod.
