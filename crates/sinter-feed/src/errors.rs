//! What holds a feed up, and what is wrong with the option that names a queue.

sinter_types::mysql_errors! {
    bad_queue(cause) = 9210 "HY000" "a queue is given as NAME=nats://HOST:PORT or \
        NAME=kafka://HOST:PORT, and {cause}";
    missing_queue(name) = 9211 "HY000" "This node has no queue named '{name}': see its --queue option";
    unreachable(queue, cause) = 9212 "HY000" "Cannot reach queue '{queue}': {cause}";
    not_taken(topic, cause) = 9213 "HY000" "The broker did not take a message for '{topic}': {cause}";
}
