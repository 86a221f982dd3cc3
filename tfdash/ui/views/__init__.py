"""One module for each page. Not named pages/, which Streamlit would serve by itself."""
