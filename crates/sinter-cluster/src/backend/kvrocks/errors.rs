//! What can be wrong with a Kvrocks server. Addresses here have no passwords in them.

sinter_types::mysql_errors! {
    unsafe_settings(address, needed) = 9104 "HY000"
        "Storage server {address} has unsafe settings. It needs: {needed}";
    other_kvrocks_cluster(address, other) = 9108 "HY000"
        "{address} and {other} are nodes of different Kvrocks clusters";
    no_free_slot(address) = 9108 "HY000" "{address} has no free slot: give it more of them";
    slot_not_moved(slot, from, to, cause) = 9106 "HY000"
        "Slot {slot} cannot move from {from} to {to}: {cause}";
}
