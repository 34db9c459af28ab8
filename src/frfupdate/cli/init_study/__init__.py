"""`frfupdate init --model FILE --test FILE`: a commented study of the user's own files."""
