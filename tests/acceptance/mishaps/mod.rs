//! Set-ups that look right, after a mishap or in the hands of a schedule.
