package record

// WrapperSlot returns the slot in which Docker and log shippers put the line that a program wrote.
func WrapperSlot() Slot { return Slot{Path: "log", Kind: String} }
