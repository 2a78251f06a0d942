"""The training service: frozen models, their validation samples, and plans for them."""
