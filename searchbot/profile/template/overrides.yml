# Corrections to single pages, named by url or by pattern. After an edit, run: searchbot apply PROFILE

# - url: https://www.example.com/files/ar-final-v2.pdf
#   title: 'Annual report'
#   abstract: 'Results and outlook.'
#   published: 2024-05-31
#   keywords: [accounts, balance sheet] # searches for these find the page
#   priority: 200                       # 0 to 255; higher ranks first
#   categories: {Topic: [Finance]}      # replaces the values of Topic
#   link: https://www.example.com/reports/

# - pattern: '/tags/'
#   hide: true                          # its links are still followed
