"""From inputs to outputs. Only a brain knows what each of its genes means."""
