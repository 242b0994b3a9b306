"""Real followers of the change stream: a MySQL replica, NATS JetStream and librdkafka's brokers."""
