uint32 drive
Drive driven
