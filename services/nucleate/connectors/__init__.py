"""The connectors service: studies linked to annotation platforms."""
