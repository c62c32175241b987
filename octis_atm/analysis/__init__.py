"""Questions about a trained model, as functions of `Fitted`."""
