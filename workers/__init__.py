"""What runs all day: polling, consuming, delivering and metrics."""
