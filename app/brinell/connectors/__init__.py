"""What connects Brinell to the plant: tags for SCADA, notifications, and captures over MQTT."""
