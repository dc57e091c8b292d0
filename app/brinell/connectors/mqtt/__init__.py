"""MQTT: tags out, and captures in."""
